"""scikit-image's sample photographs, in grey. They are not a peer, but live among the peers."""

import json

import skimage

NAMES = (
    "camera",
    "astronaut",
    "coffee",
    "chelsea",
    "rocket",
    "coins",
    "immunohistochemistry",
    "gravel",
)

if __name__ == "__main__":
    pictures = (getattr(skimage.data, name)() for name in NAMES)
    greys = [p if p.ndim == 2 else (skimage.color.rgb2gray(p) * 255).astype(int) for p in pictures]
    version = f"scikit-image {skimage.__version__}"
    print(json.dumps({"pictures": [grey.tolist() for grey in greys], "version": version}))
