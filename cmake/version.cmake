set(loopcast_release 0.2.0)
