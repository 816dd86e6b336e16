"""Preview, GitHub Pages and season archives."""
