"""What a report's file holds, read without a browser."""

import base64
import gzip
import html
import json
import re


def words(path):
    """Return the text that the page shows before its script runs."""
    body = path.read_text(encoding="utf-8").partition("<body>")[2].partition("<script")[0]
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", body)).split())


def embedded(path):
    packed = re.search('id="data">(.*?)</script>', path.read_text(encoding="utf-8"))[1]
    return json.loads(gzip.decompress(base64.b64decode(packed)))


def everything(path):
    """Return all that can be got out of the file, but for Plotly."""
    text = re.sub('id="(data|plotly)">.*?</script>', "", path.read_text(encoding="utf-8"))
    return html.unescape(text) + json.dumps(embedded(path), ensure_ascii=False)


def held_rules(path, *, links=False):
    """Return each rule that the table lists, or that the panels do, with its count and verdict."""
    data = embedded(path)
    names, rules = data["items"]["name"], data["rules"]
    rows = zip(rules["left"], rules["right"], rules["count"], rules["verdict"], strict=True)
    return {
        (tuple(names[n] for n in left), tuple(names[n] for n in right), count, verdict)
        for row, (left, right, count, verdict) in enumerate(rows)
        if (rules["is_link"][row] if links else row < data["nListed"])
    }


def as_held(table):
    rows = table.select("antecedent", "consequent", "count", "verdict").iter_rows()
    return {(tuple(map(str, left)), tuple(map(str, right)), *rest) for left, right, *rest in rows}
