"""Models as people speak of them: each with its variants, its package, its licence and its results."""
