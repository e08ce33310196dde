"""`magshelf up`: runs the Procfile's processes, and private servers where none are named."""
