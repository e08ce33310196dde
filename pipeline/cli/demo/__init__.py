"""`magshelf demo`: the whole job on loopback, with nothing configured."""
