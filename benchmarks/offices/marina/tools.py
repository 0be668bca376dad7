from typing import Literal


class ThemeToolKit:
    reads = ("grutage", "escale", "antifouling")
    acts = ("reserver_grue",)

    def grutage(self, tonnes: float) -> dict[str, float]:
        """Prix d'un coup de grue (sortie ou mise à l'eau), selon le poids du bateau."""
        return {"prix_eur": round(65 + 17.5 * tonnes, 2)}

    def escale(self, longueur: float, nuits: int = 1) -> dict[str, float]:
        """Ce que paie un visiteur au ponton.

        Args:
            longueur: Hors tout, en mètres.
            nuits: Combien de nuits.
        """
        nuit = max(16, 2.9 * longueur)
        return {"par_nuit_eur": round(nuit, 2), "total_eur": round(nuit * nuits, 2)}

    def antifouling(self, hull_m2: float, coats: int) -> dict[str, float]:
        """How much paint for a bottom job."""
        return {"litres": round(hull_m2 * coats / 8, 2)}

    def reserver_grue(self, bateau: str, jour: str, sens: Literal["sortie", "mise à l'eau"]) -> str:
        """Bloque un créneau de grue au planning."""
        return f"C'est noté : {sens} de {bateau}, {jour}."
