"""Seeds and ablations of one config."""
