"""A camera's handle."""

from ambf_client.ambf_base_object import BaseObject

__all__ = ["Camera"]


class Camera(BaseObject):
    """Its pose is in the frame of its parent."""

    _kind = "Camera"
    object_type = "CAMERA"
