"""The layout of an input: each layout offers its readings, and the strongest is taken."""

from basketry.errors import BasketryError
from basketry.messages import Message, mention, omit
from basketry.options.reading import ReadOptions
from basketry.reading.layouts import lines, lists, long, onehot, table
from basketry.reading.layouts.offers import Offer, Strength, ask_which
from basketry.reading.sample import Sample
from basketry.reading.sources.scan import Origin

#: Among equally strong offers, a question lists the layouts in this order.
LAYOUTS = {"long": long, "lists": lists, "onehot": onehot, "lines": lines, "table": table}
_LAYOUTS_FOR_OPTION = {
    "bins": ("table",),
    "item": ("long", "lists"),
    "columns": ("lines", "onehot", "table"),
    "quantity": ("long",),
    "revenue": ("long",),
}


def find_layout(sample: Sample, options: ReadOptions, origin: Origin) -> str:
    """Return the layout that was asked for or that is clearly ahead, or else list the choices."""
    if options.layout:
        return options.layout
    allowed = _allowed_layouts(sample, options)
    offers: list[Offer] = [
        offer for name in allowed for offer in LAYOUTS[name].offers(sample, options, origin)
    ]
    usual = _usual_layout(sample, options, allowed)
    if not any(offer.layout == usual and not offer.options for offer in offers):
        offers.append(Offer(usual, Strength.USUAL))
    best, *others = offers = sorted(offers, key=lambda offer: -offer.strength)
    if not others or best.strength > others[0].strength + 1:
        return best.layout
    if sample.has_header:
        raise ask_which(f"The columns of {origin.name} leave its layout open.", offers)
    raise ask_which(f"{origin.name} has no header.", offers, header=False)


def check_options(layout: str, options: ReadOptions) -> None:
    """Refuse an option that is for another layout."""
    for option, layouts in _LAYOUTS_FOR_OPTION.items():
        if getattr(options, option) and layout not in layouts:
            fact = f" is for the layout {' or '.join(layouts)}, not {layout}."
            raise BasketryError(
                Message("The option ", mention(option), fact), "Leave out ", omit(option), "."
            )


def _allowed_layouts(sample: Sample, options: ReadOptions) -> tuple[str, ...]:
    """List the layouts that the options leave open."""
    derives_items = not set(dict(options.derive)).issubset(options.context)
    is_sales = options.item or (sample.with_role("basket") and sample.with_role("item"))
    if derives_items and not is_sales:
        return ("table",)
    given = next((name for name in ("bins", "item", "columns") if getattr(options, name)), "")
    return _LAYOUTS_FOR_OPTION.get(given, tuple(LAYOUTS))


def _usual_layout(sample: Sample, options: ReadOptions, allowed: tuple[str, ...]) -> str:
    """Return the layout that an input has if neither its header nor its rows show one."""
    names_a_key = sample.has_header and (options.basket or options.quantity)
    if "long" in allowed and (options.item or names_a_key):
        return "long"
    return "table" if sample.has_header or "lines" not in allowed else "lines"
