"""Recording, playing and plotting ROS 1 bags and MCAP files, with no ROS installed."""

__all__: list[str] = []
