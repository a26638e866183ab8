def write(job):
    return "word " * job.target.aim
