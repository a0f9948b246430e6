"""Packages: the cards, licences, configs, tokenizers and label files that lie beside a model."""
