"""The default predictor of each model."""
