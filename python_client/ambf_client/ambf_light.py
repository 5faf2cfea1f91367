"""A light's handle."""

from .ambf_base_object import BaseObject

__all__ = ["Light"]


class Light(BaseObject):
    """Its pose is in the frame of its parent."""

    _kind = "Light"
    object_type = "LIGHT"
