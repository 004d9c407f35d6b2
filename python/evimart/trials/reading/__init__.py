"""Reading search exports. Each module of `formats` turns one file format into citations."""
