"""Writing season archives, and verifying them."""
