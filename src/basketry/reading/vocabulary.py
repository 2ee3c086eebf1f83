"""What the name of a column says about it."""

import re
from functools import lru_cache

_ID = r"(?:id|ids|no|nr|num|number|numero|nummer|key|code|ref|reference|uuid)"
_BASKET = (
    r"(?:sales?|purchase)?(?:order|invoice|transaction|trans|txn|trx|tx|basket|receipt|ticket|cart"
    r"|bill|session|visit|trip|document|bestell(?:ung)?|beleg|bon|rechnung"
    r"|commande|facture|pedido|factura|ordine)s?"
)
_ITEM = (
    r"(?:line|menu)?(?:item|product|prod|article|sku|stock|goods|merchandise|artikel|produkt|ware"
    r"|produit|producto|produto|prodotto|articulo)"
)
_QUANTITY = (
    r"(?:qty|quantity|quantities|units|pcs|pieces|menge|anzahl|stück|aantal|antal|qt[eé]"
    r"|quantit[eéaà]|cantidad|quantidade)"
)
_SOLD = (
    r"(?:line|item|lineitem|order|product|sales?|net|total|invoice|billing|purchase"
    r"|sold|ordered|shipped|purchased|bought|invoiced|billed)"
)
# The first pattern that fits a name gives its role.
_ROLES = {
    "list": rf"{_ITEM}(?:s|lists?|sets?|names|ids|codes)(?:bought|purchased)?|purchases|contents",
    "basket": rf"{_ID}?{_BASKET}{_ID}?|(?:sales?|purchase|check){_ID}|tid",
    "item": rf"{_ID}?{_ITEM}(?:{_ID}|name|title|desc|description|bought|purchased|sold)?"
    r"|description|ean|upc|gtin|barcode|plu|asin|isbn|material|(?:artikel)?bezeichnung"
    r"|omschrijving|d[eé]signation",
    "quantity": rf"{_SOLD}?{_QUANTITY}{_SOLD}?(?:pcs|pieces|units|each|ea|kg|stk)?",
    "customer": rf"(?:customer|cust|member|user|client|household|shopper|card)(?:{_ID}|name)?",
    "id": rf"{_ID}|index|row|rowid|unnamed\d*|",
    "date": r"\w*(?:date|datetime|timestamp)|time|day|datum|fecha",
    "price": r"\w*price|preis|prix|precio",
    "category": r"\w*(?:category|department|aisle)(?:name)?",
    "count": r"freq|frequency|count|n",
    "attribute": r"age|sex|gender|class|income|year|month|total|amount|weight|store|country",
}
_PATTERNS = {role: re.compile(pattern) for role, pattern in _ROLES.items()}
_PLACE = re.compile(
    rf"(?:store|shop|branch|outlet|till|register|terminal|pos|filiale|kasse|magasin|tienda)"
    rf"(?:{_ID}|name)?"
)
_LONGER_BASKET = re.compile(rf"\w*(?:{_BASKET}|doc)(?:header|hdr)?{_ID}")
_NUMBERED = re.compile(r"(\D*?)[\W_]*(\d+)")
_ID_SUFFIX = re.compile(r"(?i:(?:^|[\W_])(?:id|uuid))$|[a-z](?:Id|ID)$")


@lru_cache(maxsize=4096)
def role_of(name: str) -> str | None:
    """Return the role that a column of this name usually has.

    >>> role_of("InvoiceNo"), role_of("Trans. "), role_of("itemDescription"), role_of("milk")
    ('basket', 'basket', 'item', None)
    """
    word = _squeeze(name)
    return next((role for role, pattern in _PATTERNS.items() if pattern.fullmatch(word)), None)


def is_id_name(name: str) -> bool:
    """Say whether a column of this name identifies something."""
    return role_of(name) in ("id", "basket", "customer") or bool(_ID_SUFFIX.search(name))


def hints_at_basket(name: str) -> bool:
    """Say whether a name ends as that of an order number does, like "merchant order id"."""
    return bool(_LONGER_BASKET.fullmatch(_squeeze(name)))


def is_place_name(name: str) -> bool:
    """Say whether a column of this name says where a sale was made."""
    return bool(_PLACE.fullmatch(_squeeze(name)))


def _squeeze(name: str) -> str:
    return re.sub(r" \(\d+\)$|[\W_]+?", "", name.casefold())


def stem_of(name: str) -> str | None:
    """Return what stands before the number in a name such as "Item 3"."""
    numbered = _NUMBERED.fullmatch(name)
    return numbered[1].casefold() if numbered else None


def numbered_run(names: list[str]) -> list[str]:
    """Return the longest series such as "Item 1", "Item 2" that counts up from 0 or 1."""
    series: dict[str, dict[int, str]] = {}
    for name in names:
        if numbered := _NUMBERED.fullmatch(name):
            series.setdefault(numbered[1].casefold(), {})[int(numbered[2])] = name
    runs = [run for run in series.values() if min(run) <= 1 and max(run) - min(run) < len(run)]
    longest = max(runs, key=len, default={})
    return list(longest.values()) if len(longest) > 1 else []
