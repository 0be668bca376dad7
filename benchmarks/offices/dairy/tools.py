"""The dairy's own tools."""

from typing import Literal

RENNET_ML_PER_100_LITRES = {"tomme": 24, "bleu": 30, "velmont": 18, "palet": 6}


class ThemeToolKit:
    """Make-room and delivery sums, and the order to the rennet supplier."""

    reads = ("rennet_dose", "brining_time", "delivery_fee")
    acts = ("order_rennet",)

    def rennet_dose(
        self,
        milk_litres: float,
        cheese: Literal["tomme", "bleu", "velmont", "palet"],
    ) -> dict[str, float]:
        """Millilitres of rennet (présure) for a volume of milk and a cheese.

        Args:
            milk_litres: Litres of milk to set.
            cheese: The cheese being made.
        """
        return {"rennet_ml": round(milk_litres * RENNET_ML_PER_100_LITRES[cheese] / 100, 1)}

    def brining_time(self, wheel_kg: float) -> dict[str, float]:
        """Hours that one wheel of cheese must spend in the brine (saumurage), from its weight.

        Args:
            wheel_kg: Weight of one wheel, in kilograms.
        """
        return {"hours": round(min(4 + 1.5 * wheel_kg, 60), 1)}

    def delivery_fee(self, distance_km: float) -> dict[str, float]:
        """Fee in euros, before VAT, for one delivery by our van to a customer.

        Args:
            distance_km: One-way distance from the dairy, in kilometres.
        """
        near, far = min(distance_km, 30), max(distance_km - 30, 0)
        return {"fee_eur": round(9 + 0.65 * near + 0.9 * far, 2)}

    def order_rennet(self, bottles: int) -> dict[str, int]:
        """Order one-litre bottles of rennet from the supplier.

        Args:
            bottles: How many bottles to order.
        """
        return {"bottles_ordered": bottles}
