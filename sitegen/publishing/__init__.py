"""The preview, GitHub Pages and the workflow."""
