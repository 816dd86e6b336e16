"""`sitegen init`: a new project, or settings for the files that someone already has."""
