"""Telling apart a club's teams that the data give one name, such as its men's and its women's."""

import re

import pandas as pd

from sitegen.basics.names import natural_key
from sitegen.reading.vocabulary import meanings_of, plain_words
from sitegen.settings.config import Naming

_AGE_GROUP = re.compile(r"(?i)\b(?:u|under)[ -]?([12]\d)s?\b")


def with_squads_apart(matches: pd.DataFrame, settings: Naming) -> pd.DataFrame:
    """A name that stands for several teams gets a label, such as "Owls (women)"."""
    places = matches[["competition", "level"]].astype(object).fillna("")
    squad_in = {
        (competition, level): _squad(competition, level, settings)
        for competition, level in places.drop_duplicates().itertuples(index=False)
    }
    if len(set(squad_in.values())) < 2:
        return matches
    squad = pd.Series([*map(squad_in.get, places.itertuples(index=False))], matches.index)
    sides = pd.concat({side: matches[side].astype(object) for side in ("home", "away")})
    squads = pd.concat({"home": squad, "away": squad})
    is_shared = squads.groupby(sides).transform("nunique") > 1
    names = sides.mask(is_shared & (squads != ""), sides + " (" + squads + ")")
    teams = pd.Index(sorted(names.dropna().unique(), key=natural_key), dtype=object)
    return matches.assign(
        home=pd.Categorical(names["home"], teams), away=pd.Categorical(names["away"], teams)
    )


def _squad(competition: str, level: str, settings: Naming) -> str:
    """Which of a club's teams plays in a competition: as set, or else as its name says."""
    if (stated := settings.competition(competition).squad) is not None:
        return stated
    name = f"{competition} {level}"
    is_womens = "women" in meanings_of(*plain_words(name), "".join(plain_words(competition)))
    age = _AGE_GROUP.search(name)
    return " ".join(["women"] * is_womens + ([f"U{age[1]}"] if age else []))
