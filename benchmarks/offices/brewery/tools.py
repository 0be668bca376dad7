import math


class ThemeToolKit:
    reads = ("frais_livraison", "excise_duty")
    acts = ("order_malt",)

    def frais_livraison(self, km: float) -> dict[str, float]:
        """Frais de livraison en euros pour une distance.

        Args:
            km: Distance depuis la brasserie, aller simple.
        """
        return {"frais": 18 + 1.2 * km}

    def excise_duty(self, litres: float, abv: float) -> float:
        """Excise duty in euros on a volume of beer.

        Args:
            litres: The volume.
            abv: Its strength, in % of alcohol.
        """
        return round(litres / 100 * abv * 4, 2)

    def pallet_count(self, kegs: int) -> dict[str, int]:
        """Number of pallets needed to ship some kegs."""
        return {"kegs": kegs, "pallets": math.ceil(kegs / 8)}

    def order_malt(self, kg: float) -> dict[str, float]:
        """Order malt from the maltings."""
        return {"ordered_kg": kg}
