from dataclasses import replace

import whodid


def test_an_encoder_learns_two_roles_on_one_word(encoder, corpus, tmp_path):
    def doubled(frame):
        first = frame.arguments[0]
        return replace(frame, arguments=(replace(first, role="X"), replace(first, role="Y")))

    sentences = [replace(s, frames=tuple(map(doubled, s.frames))) for s in corpus]
    whodid.train(sentences, encoder=encoder, epochs=12, threads=1).save(tmp_path / "model")
    found = whodid.load(tmp_path / "model").label(sentences, threads=1)
    assert whodid.score(sentences, found).arguments.f1 > 90
