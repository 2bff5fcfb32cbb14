#!/bin/bash
# UNTESTED on SLURM itself. Usage, with scgrid's environment active: sbatch slurm.sh grid.yaml /shared/results
# When the time runs out, submit the same command again: it resumes.
#SBATCH --job-name=scgrid
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=12:00:00
# Whole nodes, because `ray symmetric-run` ends every Ray process on a node when it is done.
set -euo pipefail

# One token for this job alone. srun hands it to every node.
RAY_AUTH_TOKEN=$(python -c 'import secrets; print(secrets.token_hex(32))')
export RAY_AUTH_TOKEN RAY_AUTH_MODE=token RAY_USAGE_STATS_ENABLED=0

address=$(scontrol show hostnames "$SLURM_JOB_NODELIST" | sed -n 1p):6379
srun --cpus-per-task="$SLURM_CPUS_ON_NODE" \
    ray symmetric-run --address "$address" --min-nodes "$SLURM_JOB_NUM_NODES" \
    -- python -m scgrid run "$1" --out "$2" --address "$address" "${@:3}"
