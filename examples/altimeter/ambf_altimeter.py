from ambf_sim.extend import CustomSensor, Parameter, Plugin


class Altimeter(CustomSensor):
    """Its height above the terrain, or above z = 0."""

    parameters = {"noise": Parameter(0.0, "The standard deviation.", least=0, unit="m")}

    def read(self):
        x, y, z = self.frame[:3, 3]
        return z - (self.world.height_at(x, y) or 0.0) + self.random().normal(0, self.settings["noise"])


class FallCounter(Plugin):
    """Puts its body back when it has fallen, and counts."""

    parameters = {"below": Parameter(-1.0, "The height at which it has fallen.", unit="m")}

    def init(self, owner, description):
        self.home, self.falls = self.world.node(owner).local_pose, 0
        self.world.variables.define("falls", Parameter(0), lambda: self.falls)

    def physicsUpdate(self, dt):
        if self.owner.position[2] < self.settings["below"]:
            self.falls += 1
            self.world.node(self.owner).place(*self.home)
