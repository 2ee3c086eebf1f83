"""Generated data with known answers. None of it describes a real shop."""

from basketry.datasets.attributes import attribute_table
from basketry.datasets.orders import Shop, shop

__all__ = ["Shop", "attribute_table", "shop"]
