"""Greetings, pleases and thanks, folded as a sentence's words are. Each grammar adds the fillers of its own."""

GREETINGS = (
    *("bonjour", "bonsoir", "salut", "coucou"),
    *("hello", "hi", "hey", "hi there", "hello there", "good morning", "good afternoon", "good evening"),
)
PLEASES = ("s il te plait", "s il vous plait", "stp", "svp", "s v p", "please", "pls", "plz", "kindly")
THANKS = (
    *("merci", "merci beaucoup", "merci bien", "merci d avance", "d avance merci", "merci par avance"),
    *("je te remercie", "je vous remercie", "thanks", "thanks a lot", "many thanks", "thanks in advance", "thx"),
    *("thank you", "thank you very much", "thank you so much"),
)
COURTESIES = (*GREETINGS, *PLEASES, *THANKS)
