"""The words that wrap a request and change nothing in it. Negations and question words such as "why" are not here."""

from aiguillage.language.courtesies import COURTESIES

POLITE = f"""
    {" | ".join(COURTESIES)} | , | . | ! | ? | : | ok | okay | so | well | um | uh | now | just | quickly | quick
    | exactly | again | sorry | excuse me | for me | real quick | right now | if you (can|could|don t mind)
    | by any chance | alors | bon | euh | dis donc | deja | donc | vite | rapidement | exactement | au juste
    | maintenant | pour moi | pardon | (petite|une) question | petit calcul | aiguillage
"""
ASKING = """
    what | whats | what s | how much | how many | combien | quel | quelle | quels | quelles | quoi | koi | que | qu
"""
COMPUTING = """
    calculate | calculating | compute | evaluate | solve | work out | figure out | figuring out | calc | calculation
    | calculator | math | maths | calcul | calcule | calculez | calculer | evalue | evaluer | resous | resoudre
    | effectue | operation
"""
FRAME = """
    is | s | are | be | does | do | did | would | will | can | could | you | u | i | we | me | us | d | ll | m | it
    | that | this | the | tell | give | show | find [out] | get | provide | determine | know | need | want | like | to
    | wonder | wondering | was | am | help | help me [out] with | help with | let | have | happen to | trying | able
    | how (do|would|can) (i|you) | how to | the following | question
    | est | ce | c | ca | cela | sont | font | fait | fais | faites | faire | fera | feront | ferait | vaut | valent
    | donne | donnes | donnez | donner | donnent | peux | pouvez | pourrais | pourriez | tu | vous | je
    | j | on | t | il
    | moi | dis | dites | dire | savoir | sais | savez | connais | connaitre | voudrais | veux | aimerais | aurais
    | souhaite | cherche | ai besoin (de|d) | aide | aidez | aider | (aide|aidez) moi a | m aider a | trouve | trouvez
    | trouver | indique | indiquez | indiquer | obtient | obtiens | obtenir | le | la | l | les | me demande | faut
    | serait | sera | comment (calculer|on calcule|calcule t on)
"""
