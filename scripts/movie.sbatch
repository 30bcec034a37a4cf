#!/usr/bin/env bash
# Renders a movie as a Slurm job array, and joins it.
#
#     sbatch movie.sbatch MOVIE INPUT... [orbray's flags]
#     sbatch --array=0-31 movie.sbatch run.mp4 run.dump --color-by vz --size 1920x1080
#
# If a task is cancelled or runs out of time, submit the same command again: finished pictures are kept.
# The input and the movie must be on a file system that all the nodes share.
#
# Change these to suit your cluster, and add its --partition and --account. For CPUs alone, --gres=none.
#SBATCH --job-name=orbray
#SBATCH --array=0-7
#SBATCH --gres=gpu:1
#SBATCH --cpus-per-task=8
#SBATCH --time=1:00:00
#SBATCH --requeue
set -euo pipefail

# Load modules here. The task that joins the movie needs ffmpeg.
orbray=${ORBRAY:-orbray}
movie=${1:?usage: sbatch movie.sbatch MOVIE INPUT... [flags]}
shift

# Each task renders every Nth picture into MOVIE.frames.
"$orbray" --output="$movie" --shard slurm --resume "$@"

# It then signs off. The one that finds all the others done goes on, so the join waits in no queue.
done=$movie.tasks/$SLURM_ARRAY_JOB_ID
mkdir -p -- "$done"
touch -- "$done/task-$SLURM_ARRAY_TASK_ID"
finished=("$done"/task-*)
((${#finished[@]} == SLURM_ARRAY_TASK_COUNT)) || exit 0

# Two can finish at once, and only one can make the link.
ln -s -- "$SLURM_ARRAY_TASK_ID" "$done/joiner" 2>/dev/null || true
[[ $(readlink -- "$done/joiner") == "$SLURM_ARRAY_TASK_ID" ]] || exit 0

# Without a shard, the same command checks every picture and hands them to ffmpeg.
"$orbray" --output="$movie" --resume "$@"
rm -r -- "$movie.tasks"
