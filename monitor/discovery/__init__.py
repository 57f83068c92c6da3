"""Finding cameras: ONVIF devices on the network, and USB cameras on this computer."""
