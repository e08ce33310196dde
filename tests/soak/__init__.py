"""Downloads sent through the real processes while those are broken, and then an audit."""
