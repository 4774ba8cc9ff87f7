# librondo, and what `make install` puts in place.
