"""A model card quotes other people's models beside its own. Only the rows of its own model are its results."""

from collections.abc import Collection

from zooaudit.core.vocabulary import mentions, words_of


def own_models(names: Collection[str], title: str, *, is_measured_here: bool) -> set[str]:
    """Of the names in one table: those that the card's title has, their variants, and those marked as its own."""
    words = {name: words_of(name.rpartition("/")[2]) for name in names}
    title = words_of(title)
    named = [each for each in words.values() if each and f"_{each}_" in f"_{title}_"]
    # The card of `net-large` is not about `net`.
    stems = [each for each in named if not any(each != other and each in other for other in named)]
    stems += [title.removeprefix("model_card_for_").removesuffix("_model_card")] if title else []
    own = {
        name
        for name, each in words.items()
        if any(f"{each}_".startswith(f"{stem}_") for stem in stems) or mentions(name, "ours this_model")
    }
    # One name, or names with devices or dates, are no comparison.
    return own or (set(names) if len(names) == 1 or is_measured_here else set())
