"""Training of the models that the package ships. Run ``python -m training --help``."""
