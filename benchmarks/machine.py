"""The machine that the figures come from."""

import os
import platform
import re
import tempfile
from importlib.metadata import PackageNotFoundError, version

from benchmarks.plan import Answer, Trial

_PACKAGES = ("numba", "polars", "pyfim", "mlxtend", "rusket", "efficient-apriori", "effspm")
# AVX2 has no popcount of its own: it looks up each half byte and sums the bytes.
_VECTOR_POPCOUNTS = {"AVX-512": r"vpopcntq", "AVX2": r"vpsadbw.*[yz]mm", "NEON": r"\bcnt\b.*16b"}


def describe() -> str:
    import psutil
    from llvmlite import binding

    features = os.environ.get("NUMBA_CPU_FEATURES") or binding.get_host_cpu_features().flatten()
    vectors = [name for name in ("avx2", "avx512f", "neon") if f"+{name}" in features.split(",")]
    return (
        f"{platform.system()} on {binding.get_host_cpu_name()} ({', '.join(vectors)}), "
        f"{os.cpu_count()} cores, {psutil.virtual_memory().total / 1e9:.0f} GB. "
        f"Python {platform.python_version()}, {', '.join(filter(None, map(_release, _PACKAGES)))}."
    )


def _release(package: str) -> str:
    try:
        return f"{package} {version(package)}"
    except PackageNotFoundError:
        return ""


def features_without_avx512() -> str:
    from llvmlite import binding

    return re.sub(r"\+(avx512|avx10|evex512)", r"-\1", binding.get_host_cpu_features().flatten())


def popcount() -> Trial:
    """Compile the search afresh, as cached code shows no assembly, and look for vector counts."""
    os.environ["NUMBA_CACHE_DIR"] = tempfile.mkdtemp()
    import basketry as bk
    from basketry.kernels.frequent import eclat

    def answer(_: object) -> Answer:
        assembly = "".join(eclat.inspect_asm().values())
        found = [name for name, code in _VECTOR_POPCOUNTS.items() if re.search(code, assembly)]
        how = f"vectorised with {found[0]}" if found else "**not vectorised**"
        return Answer(remark=f"The popcount loop of the search is {how}.")

    return Trial(lambda: bk.mine_itemsets([[1, 2]], min_count=1), answer)
