# Machines that you reach by ssh, for Ray's cluster launcher. From this folder:
#   ray up launcher.yaml
#   ray submit launcher.yaml run.py -- grid/grid.yaml --address localhost:6379 --out /shared/try
# `ray up` and `ray down` end every Ray process on these machines, and `ray up` copies the key to the head.
cluster_name: scgrid
provider:
  type: local
  head_ip: HEAD
  worker_ips: [WORKER_1, WORKER_2]
auth:
  ssh_user: USER
  ssh_private_key: ~/.ssh/cluster_key
# `ray submit` sends the script alone, so the config, method files and small data go here.
file_mounts:
  ~/grid: .
# Every node needs the same scgrid and package versions on the PATH of a login shell. Install them here if need be.
setup_commands: []
