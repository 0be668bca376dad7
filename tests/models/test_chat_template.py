import json

from aiguillage.models.chat_template import jinja_template, ollama_template

NO_SYSTEM_TURN = """{% for message in messages %}
{% if message.role == 'system' %}{{ raise_exception('No system turn.') }}{% endif %}
{{ '[INST] ' + message.content + ' [/INST]' if message.role == 'user' else message.content + eos_token -}}
{% endfor %}"""


def test_a_template_with_no_system_turn_gets_it_before_the_first_question(tmp_path):
    settings = {"eos_token": {"content": "</s>"}, "chat_template": [{"name": "default", "template": NO_SYSTEM_TURN}]}
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(settings))
    template = ollama_template(tmp_path)
    assert template.text.startswith("[INST] {{ with .System }}") and template.text.endswith(" [/INST]")
    assert template.stop == ["</s>"] and "</s>[INST] " in template.text


def test_a_template_that_cannot_be_followed_is_left_to_ollama(tmp_path):
    assert not jinja_template(tmp_path)
    (tmp_path / "chat_template.jinja").write_text("{{ messages[-1].content }}")
    assert jinja_template(tmp_path) and ollama_template(tmp_path).text is None
