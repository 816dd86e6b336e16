"""The tables and figures that pages, embeds and archived reports are made of."""
