"""A small series of invoices, and a model's words for copying from them."""

import re

FIELDS = {"number": "text", "supplier": "text", "date": "date", "total": "number"}
SETTINGS = {"theme.yaml": "retrieval: {embedder: none}"}
# The third is the sum of the first two, as a sheet's total would be.
INVOICES = {1001: ("Brightwell", 100), 1002: ("Brightwell", 200), 1003: ("Corvid", 300), 1004: ("Brightwell", 1250.5)}
_LABELS = {"number": "Invoice no.", "supplier": "From", "date": "Dated", "total": "Total due", "amount": "Total due"}


def invoice(number, supplier, total):
    return (
        f"# Invoice\n\nInvoice no. INV-{number}\n\nFrom {supplier} Ltd\n\nDated {number % 100} March 2025\n\n"
        f"Your order PO-{number - 500}\n\nCleaning of the common parts.\n\nTotal due £{total:,.2f}\n"
    )


def files(invoices=INVOICES, folder="invoices/"):
    return SETTINGS | {f"documents/{folder}{number}.md": invoice(number, *said) for number, said in invoices.items()}


def copied(request, **instead):
    """What a faultless model replies."""
    document, _, form = request["messages"][-1]["content"].rpartition("\n\nFields:")
    values = {name: re.search(rf"(?m)^{label} (.*)", document) for name, label in _LABELS.items()}
    values = {name: found[1] if found else "none" for name, found in values.items()} | instead
    return "\n".join(f"{name}: {values.get(name, 'none')}" for name in re.findall(r"- (.+?) \(", form))


def copies(model, count):
    model.says(*[copied] * count)
