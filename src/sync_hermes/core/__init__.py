"""Code that every other package uses: settings, errors, the database, text, files and models."""
