"""Reading one commit of the store as a lazy `Corpus`, through a cached index."""
