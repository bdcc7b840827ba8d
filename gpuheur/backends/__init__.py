"""Devices, and how kernels reach them."""

from .base import Backend, DeviceArray
from .link import Kernel, link
from .select import DeviceError, open_backend

__all__ = ["Backend", "DeviceArray", "DeviceError", "Kernel", "link", "open_backend"]
