"""`csdg finetune`: from a model and the user's corpora to a bundle."""
