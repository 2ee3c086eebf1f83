"""What the name of a column says about it, in the languages that shop systems export in."""

import re
import unicodedata
from functools import cache, lru_cache

# Names are matched in lower case, without accents, spaces or punctuation.
_ID = (
    r"(?:id|ids|no|nr|num|number|numero|nummer|numer|nro|n|key|code|cod|codigo|codice|kod|kode"
    r"|ref|reference|uuid|номер|код|番号|コード|编号|号|번호|코드|szam)"
)
_OF = rf"(?:{_ID}(?:de|del|dela|di|do|da|du|d)?)?"
_BASKET = (
    r"(?:sales?|purchase)?(?:order|invoice|transaction|trans|txn|trx|tx|basket|receipt|ticket|cart"
    r"|bill|session|visit|trip|document|bestell(?:ung|ing)?|beleg|bon|kassa?bon|kassenbon|rechnung"
    r"|auftrag|commande|facture|pedido|factura|fatura|venta|venda|cupom|ordine|scontrino|fattura"
    r"|factuur|ordre|kvitto|faktura|zamowieni[ae]|paragonu?|objednavk[ay]|siparis|fis|transaksi"
    r"|pesanan|comanda|tilaus|kuitti|rendeles|заказа?|чека?|注文|受注|伝票|取引|订单|주문)s?"
)
_ITEM = (
    r"(?:line|menu|orderlines?)?(?:item|product|prod|article|sku|stock|goods|merchandise|artikel"
    r"|produktu?|ware|produit|producto|produto|prodotto|articulo|articolo|artigo|vare|towaru?|urun"
    r"|produk|barang|produs|tuote|товара?|商品|상품)"
)
_NAME = r"(?:name|title|desc|description|nom|nombre|nome|naam|navn|namn|nazwa|nama|adi|名|名称|명)"
_QUANTITY = (
    r"(?:qty|quantity|quantities|units|pcs|pieces|menge|anzahl|stuck|aantal|antall?|qte|qta|qtde?"
    r"|quantit[ea]|cantidad|cant|quantidade|unidades|ilosc|mnozstvi|maara|adet|miktar|количество"
    r"|колво|anz|cantitate|mennyiseg|ποσοτητα|soluong|数量|個数|수량)"
)
_SOLD = (
    r"(?:line|items?|lineitem|order(?:lines?)?|product|sales?|net|total|invoice|billing|purchase"
    r"|sold|ordered|shipped|purchased|bought|invoiced|billed|comprada|vendida|购买)"
)
_CUSTOMER = (
    r"(?:customer|cust|member|user|client|household|hshd|shopper|buyer|loyalty(?:card)?|kunden?"
    r"|kund|klant|klienta?|cliente|acheteur|musteri|pelanggan|клиента?|покупатель|顧客|会員|客户|会员)"
)
_EMAIL = r"(?:e?mail(?:add?ress?e?)?|courriel|correo(?:electronico)?)"
_STORE = (
    r"(?:store|shop|branch|outlet|filiale?n?|magasin|boutique|tienda|sucursal|loja|negozio|winkel"
    r"|vestiging|butikk?|sklep|magaza|toko|магазин|店舗|门店)"
)
_WHEN = (
    r"(?:date|datetime|timestamp|datum|fecha|data|dato|tarih|tanggal|zeitpunkt|дата|日付|日時|日期)"
)
_CLOCK = r"(?:time|uhrzeit|zeit|heure|hora|ora|tijd|tid|godzina|saat|время|時刻|时间)"
_SALE = rf"(?:{_BASKET}|sales?|purchased?|created?|creation|placed|sold|event|business|verkaufs)"
# The first pattern that fits a name gives its role.
_ROLES = {
    "list": rf"{_ITEM}(?:s|lists?|sets?|names|ids|codes)(?:bought|purchased)?|purchases|contents",
    "basket": rf"{_OF}{_BASKET}{_ID}?|(?:sales?|purchase|check){_ID}|tid|ordername",
    "line": r"(?:order)?lines?(?:items?)?(?:id|no|nr|number)|orderitemid",
    "item": rf"(?:{_OF}|{_NAME}(?:du|del?|do)?){_ITEM}(?:s?(?:{_ID}|{_NAME}|sku)|bought|purchased"
    r"|sold)?|description|ean|upc|gtin|barcode|plu|asin|isbn|material|(?:artikel)?bezeichnung"
    r"|omschrijving|designation|libelle|descripcion|descricao|descrizione|артикул|наименование",
    "quantity": rf"{_SOLD}?{_QUANTITY}{_SOLD}?(?:pcs|pieces|units|each|ea|kg|stk)?",
    "customer": rf"{_OF}(?:{_CUSTOMER}|card)(?:{_ID}|name)?",
    "id": rf"{_ID}(?<!^n)|index|row|rowid|unnamed\d*|",
    "date": r"\w*(?:date|datetime|timestamp)|time|day|datum|fecha",
    "price": r"\w*(?:price|preis)|prix|precio",
    "category": r"\w*(?:category|department|aisle|kategorie|warengruppe|categorie|categoria)"
    r"(?:name)?",
    "count": r"freq|frequency|count|n",
    "attribute": r"age|sex|gender|class|income|year|month|total|amount|weight|store|country",
}
# For each, the plainest names come first.
_VISIT_ROLES = {
    "customer": (
        rf"{_OF}{_CUSTOMER}(?:unique|account|card)?{_ID}|{_ID}(?:de|del|do|du)?{_CUSTOMER}|card{_ID}",
        _CUSTOMER,
        rf"(?:{_CUSTOMER}|billing|contact)?{_EMAIL}(?:{_CUSTOMER}|billing)?",
        rf"{_CUSTOMER}{_NAME}|{_NAME}(?:du|del?|do)?{_CUSTOMER}",
    ),
    "time": (
        rf"{_SALE}{{1,2}}(?:{_WHEN}|{_CLOCK}|at|on|day|dt|ts)(?:utc|gmt)?"
        rf"|{_WHEN}(?:of|de|del|dela|do|da)?{_SALE}",
        rf"{_WHEN}(?:and|et|y|e)?{_CLOCK}?(?:utc|gmt)?|dateadded",
        rf"{_CLOCK}|day|paid(?:at|date)|datepaid|postingdate",
    ),
    "store": (
        rf"{_OF}{_STORE}(?:{_ID}|{_NAME}|location)?",
        rf"(?:location|site|standort)(?:{_ID}|{_NAME})?",
    ),
}
_PLACE = (
    rf"{_OF}(?:{_STORE}|location|till|register|terminal|kasse|caisse|caja)(?:{_ID}|{_NAME})?|posid"
)
_LONGER_BASKET = rf"\w*(?:{_BASKET}|doc)(?:header|hdr)?{_ID}"
_OTHER_DATE = re.compile(
    "(?i)birth|dob|born|geburt|naissance|nacimiento|since|join|sign|regist|ship|deliver|liefer"
    "|fulfil|due|expir|updat|modif|cancel|refund|return|launch|release|export|start|end|first|last"
)
_NUMBERED = re.compile(r"(\D*?)[\W_]*(\d+)")
_ID_SUFFIX = re.compile(r"(?i:(?:^|[\W_])(?:id|uuid))$|[a-z](?:Id|ID)$")
_LONGEST_NAME = 80


@lru_cache(maxsize=4096)
def role_of(name: str) -> str | None:
    """Return the role that a column of this name usually has.

    >>> role_of("InvoiceNo"), role_of("N° de commande"), role_of("itemDescription"), role_of("milk")
    ('basket', 'basket', 'item', None)
    """
    return next((role for role, pattern in _ROLES.items() if _fits(pattern, name)), None)


@lru_cache(maxsize=4096)
def visit_rank(role: str, name: str) -> int | None:
    """Say how plainly a name gives the "customer", "time" or "store": 0 is best, None not at all.

    >>> [visit_rank("time", name) for name in ("Created at", "Paid at", "Ship date")]
    [0, 2, None]
    """
    return next((n for n, pattern in enumerate(_VISIT_ROLES[role]) if _fits(pattern, name)), None)


def is_id_name(name: str) -> bool:
    """Say whether a column of this name identifies something."""
    return role_of(name) in ("id", "basket", "customer") or bool(_ID_SUFFIX.search(name))


def identifies_customers(name: str) -> bool:
    """Say whether a column holds customers' ids, addresses or names. "Customer" may hold kinds."""
    return visit_rank("customer", name) is not None and not _fits(_CUSTOMER, name)


def names_a_code(name: str) -> bool:
    """Say whether a column of this name holds codes, as "StockCode" and "SKU" do."""
    return _fits(
        rf"\w*(?:{_ID}(?<!n)|sku)|{_ID}(?:de|del|do|du)?{_ITEM}|ean|upc|gtin|plu|артикул", name
    )


def names_a_title(name: str) -> bool:
    """Say whether a column of this name gives something its name, and no longer description."""
    return _fits(
        rf"(?:{_ITEM}s?|lines?)?(?:name|title|label|nom|nombre|nome|naam|navn|namn|nazwa)", name
    )


def names_another_date(name: str) -> bool:
    """Say whether a column of this name holds the date of something other than the sale."""
    return bool(_OTHER_DATE.search(name))


def hints_at_basket(name: str) -> bool:
    """Say whether a name ends as that of an order number does, like "merchant order id"."""
    return _fits(_LONGER_BASKET, name)


def is_place_name(name: str) -> bool:
    """Say whether a column of this name says where a sale was made."""
    return _fits(_PLACE, name)


def _fits(pattern: str, name: str) -> bool:
    return len(name) <= _LONGEST_NAME and bool(_compiled(pattern).fullmatch(_squeeze(name)))


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(unicodedata.normalize("NFKD", pattern).replace("\u3099", ""))


@lru_cache(maxsize=4096)
def _squeeze(name: str) -> str:
    plain = unicodedata.normalize("NFKD", name.casefold().replace("\u0131", "i"))
    return re.sub(r" \(\d+\)$|[\W_]", "", plain)


def stem_of(name: str) -> str | None:
    """Return what stands before the number in a name such as "Item 3"."""
    numbered = _NUMBERED.fullmatch(name[-_LONGEST_NAME:])
    return numbered[1].casefold() if numbered else None


def numbered_runs(names: list[str]) -> list[list[str]]:
    """Return each series such as "Item 1", "Item 2" that counts up from 0 or 1, longest first.

    Of equally long ones, those that are named as items come first.
    """
    series: dict[str, dict[int, str]] = {}
    for name in names:
        if len(name) <= _LONGEST_NAME and (numbered := _NUMBERED.fullmatch(name)):
            series.setdefault(numbered[1].casefold(), {})[int(numbered[2])] = name
    runs = [
        (-len(run), role_of(stem) != "item", place, list(run.values()))
        for place, (stem, run) in enumerate(series.items())
        if len(run) > 1 and min(run) <= 1 and max(run) - min(run) < len(run)
    ]
    return [run for *_, run in sorted(runs)]


def numbered_run(names: list[str]) -> list[str]:
    """Return the first of `numbered_runs`, if there is one."""
    return next(iter(numbered_runs(names)), [])
