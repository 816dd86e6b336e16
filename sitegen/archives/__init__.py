"""Season archives: their format, reading them back, writing them and verifying them."""
