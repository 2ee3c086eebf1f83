"""Generated data with known answers. None of it describes a real shop."""

from basketry.datasets.attributes import attribute_table
from basketry.datasets.orders import EVERYTHING, Shop, shop

__all__ = ["EVERYTHING", "Shop", "attribute_table", "shop"]
