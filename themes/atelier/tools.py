"""The workshop's own tools. The first line of each docstring goes into the model's prompt, so it is short."""

import datetime
import math
from decimal import ROUND_HALF_UP, Decimal

from aiguillage import ToolError, home_dir
from aiguillage.system.files import ensure_dir, storing

# These figures are those of documents/tarifs-atelier.md and documents/rendez-vous-et-delais.md.
QUARTER_HOUR_HT = Decimal("13.50")
URGENT_SURCHARGE = Decimal("0.25")
VAT = Decimal("0.20")
SLOT_HOURS = (9, 10, 11, 14, 15, 16, 17)
CLOSED_WEEKDAYS = (0, 6)


class ThemeToolKit:
    reads = ("devis_reparation",)
    acts = ("reserver_creneau",)

    def devis_reparation(self, minutes: float, pieces_ht: float = 0, urgent: bool = False) -> dict[str, float]:
        """Quote a repair in euros from its duration and the price of its parts.

        Args:
            minutes: Working time, billed by the started quarter of an hour.
            pieces_ht: Price of the parts before tax.
            urgent: Same-day repair, which adds 25 % to the labour.
        """
        if minutes <= 0 or pieces_ht < 0:
            raise ToolError("A quote needs a duration above 0 minutes and a price of parts of 0 or more.")
        quarters = math.ceil(minutes / 15)
        labour = _cents(quarters * QUARTER_HOUR_HT * (1 + URGENT_SURCHARGE * urgent))
        parts = _cents(Decimal(str(pieces_ht)))
        tax = _cents((labour + parts) * VAT)
        return {
            "minutes_facturees": quarters * 15,
            "main_oeuvre_ht": float(labour),
            "pieces_ht": float(parts),
            "total_ht": float(labour + parts),
            "tva": float(tax),
            "total_ttc": float(labour + parts + tax),
        }

    def reserver_creneau(self, jour: datetime.date, heure: int, client: str) -> dict[str, str | int]:
        """Book a repair slot.

        Args:
            jour: The day, as YYYY-MM-DD, from Tuesday to Saturday.
            heure: The hour: 9, 10, 11, 14, 15, 16 or 17.
            client: The customer's name.
        """
        if not client.strip():
            raise ToolError("A booking needs the customer's name.")
        if jour < datetime.date.today():
            raise ToolError(f"{jour} is in the past. Choose a day from {datetime.date.today()} on.")
        if jour.weekday() in CLOSED_WEEKDAYS:
            raise ToolError(f"The workshop is closed on {jour:%A} {jour}. Choose a day from Tuesday to Saturday.")
        folder = ensure_dir(home_dir() / "atelier" / "reservations" / jour.isoformat())
        if heure in SLOT_HOURS:
            # One file a slot, created exclusively: of two simultaneous bookings, only one succeeds.
            with storing(folder):
                try:
                    with (folder / f"{heure}.txt").open("x", encoding="utf-8") as booking:
                        booking.write(client.strip())
                    return {"reservation": f"R{jour:%y%m%d}-{heure}", "jour": str(jour), "heure": heure}
                except FileExistsError:
                    pass
        free = ", ".join(str(hour) for hour in SLOT_HOURS if not (folder / f"{hour}.txt").exists())
        cure = f"Free hours that day: {free}." if free else "That day is full: choose another."
        raise ToolError(f"There is no free slot at {heure}:00 on {jour}. {cure}")


def _cents(amount: Decimal) -> Decimal:
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)
