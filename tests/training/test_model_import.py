import json

import numpy as np
import pytest
import torch
from PIL import Image
from torch.nn import functional

from seenit import SeenitError, samples
from seenit.models.encoder import Encoder
from seenit.training.backbones import embed, load_backbone

PICTURES = [samples.picture(seed, 32, 32) for seed in range(3)]
TOWER = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
VISION = TOWER | {"image_size": 32, "patch_size": 8, "intermediate_size": 16}
SQUARE = {"height": 32, "width": 32}


def published(family, folder):
    """A tiny model saved as the hub has them, and its vectors by its makers' own route."""
    import transformers as hf

    torch.manual_seed(0)
    cropping = {"size": {"shortest_edge": 32}, "crop_size": SQUARE}
    if family == "clip":
        text = TOWER | {"vocab_size": 8, "intermediate_size": 16}
        model = hf.CLIPModel(
            hf.CLIPConfig(text_config=text, vision_config=VISION, projection_dim=12)
        )
        processor = hf.CLIPImageProcessor(**cropping)
    elif family == "vit":
        model = hf.ViTForImageClassification(hf.ViTConfig(**VISION))
        processor = hf.ViTImageProcessor(size=SQUARE)
    elif family == "dinov2":
        model = hf.Dinov2Model(hf.Dinov2Config(**VISION | {"image_size": 64}))
        processor = hf.BitImageProcessor(**cropping)
    else:
        config = hf.ResNetConfig(embedding_size=8, hidden_sizes=[8, 16], depths=[1, 1])
        model = hf.ResNetForImageClassification(config)
        processor = hf.ConvNextImageProcessor(size={"shortest_edge": 32}, crop_pct=1)
    model.eval().save_pretrained(folder)
    processor.save_pretrained(folder)
    images = processor([*map(Image.fromarray, PICTURES)], return_tensors="pt").pixel_values
    if family == "clip":
        return model.visual_projection(model.vision_model(images).pooler_output).detach()
    if family == "resnet":
        return model.resnet(images).pooler_output.flatten(1).detach()
    return model.base_model(images).last_hidden_state[:, 0].detach()


@pytest.mark.parametrize("family", ["resnet", "vit", "dinov2"])
def test_a_backbone_has_its_own_preprocessing_and_pooling(family, tmp_path):
    expected = published(family, tmp_path)
    backbone = load_backbone(str(tmp_path))
    torch.testing.assert_close(
        embed(backbone, PICTURES, backbone.size), expected, atol=1e-4, rtol=0
    )
    assert embed(load_backbone(str(tmp_path), 48), PICTURES, 48).shape == expected.shape


def test_clips_image_tower_becomes_an_encoder(seenit, tmp_path):
    expected = functional.normalize(published("clip", tmp_path / "clip"))
    code, facts, _ = seenit("model", "import", tmp_path / "clip", "--out", tmp_path / "clip.onnx")
    assert (code, facts["size"], facts["dimensions"], facts["backbone"]) == (0, 32, 12, "clip")
    vectors, bias = Encoder(tmp_path / "clip.onnx")(PICTURES)
    np.testing.assert_allclose(vectors, expected, atol=1e-4)
    assert not bias.any()


def test_a_background_gives_a_bias(seenit, tiny_resnet, images, tmp_path):
    out = tmp_path / "new" / "resnet.onnx"
    seenit("model", "import", tiny_resnet, "--size", 32, "--background", images, "--out", out)
    assert (Encoder(out)(PICTURES)[1] > 0.1).all()
    assert seenit("model", "info", out)[1]["kind"] == "encoder"


def test_missing_weights_are_not_made_up(tmp_path):
    published("vit", tmp_path)
    config = json.loads((tmp_path / "config.json").read_text())
    (tmp_path / "config.json").write_text(json.dumps(config | {"num_hidden_layers": 2}))
    with pytest.raises(SeenitError, match="lacks 16 of its weights"):
        load_backbone(str(tmp_path))


def test_what_is_no_model_gets_a_message(seenit, images, tmp_path):
    for name in "no_such_network", images:
        code, _, said = seenit("model", "import", name, "--out", tmp_path / "x.onnx")
        assert code == 2
        assert "can't load the model" in said
    assert seenit("model", "info", images / "00.jpg")[0] == 2
