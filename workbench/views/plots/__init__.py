"""Static pictures, which survive in a saved notebook and on GitHub."""
