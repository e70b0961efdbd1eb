"""The csdg command, the web page, the spaCy component and cluster runs."""
