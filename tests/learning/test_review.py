from served import SHOP, WARRANTY, new_theme

from aiguillage import ChatEngine, dismiss, review_queue
from aiguillage.runs.events import Asker


def test_the_queue_groups_what_went_wrong_most_frequent_first(model):
    shop = new_theme("shop", SHOP)
    engine = ChatEngine(shop, strategy="rag")

    def ask(question, reply, person="", **options):
        model.says(reply)
        return engine.ask(question, asker=Asker(door="chat", person=person) if person else None, **options)

    ask("How long is the saddle warranty?", "NOT FOUND", "ann")
    ask("how long is the warranty on saddles", "NOT FOUND", "bob")
    ask("How long is the saddle warranty?", "NOT FOUND", live=False)
    doubtful = ask("Are tyres covered?", "Tyres are not covered, says Mr Blenkinsop, and the warranty lasts 7 years.")
    sound = ask(WARRANTY, "The frame warranty lasts 7 years.", "ann")

    def queue():
        return [([item.reason for item in group.items], group.people) for group in review_queue(shop)]

    assert queue() == [(["not_found"] * 2, ["ann", "bob"]), (["doubtful"], [""])]
    engine.store.rate(doubtful.id, True)
    dismiss(shop, [sound.id, *review_queue(shop)[0].run_ids])
    assert queue() == []
    engine.store.rate(sound.id, False, "Ten years now.")
    assert queue() == [(["thumbs_down"], ["ann"])] and review_queue(shop)[0].items[0].correction == "Ten years now."
