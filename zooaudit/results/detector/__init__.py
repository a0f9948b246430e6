"""The regression detector: numbers in, shifts out. It knows no database; `results/detection.py` feeds it."""
