# pacgrade with its sandbox, for macOS and Windows. docs/ta.md has the command that runs it.
# Untested: no Docker engine was at hand. setup.sh, which does the work, is tested.
FROM python:3.10-slim

RUN apt-get update \
    && apt-get install --yes --no-install-recommends libseccomp2 \
    && rm -rf /var/lib/apt/lists/*

# Where the kernel has no Landlock, file modes keep student code out, and only root can enter /root.
COPY . /root/pacgrade
# A checkout on Windows may have line ends that bash refuses.
RUN chmod 700 /root && sed -i 's/\r$//' /root/pacgrade/setup.sh && bash /root/pacgrade/setup.sh

WORKDIR /root/work
ENTRYPOINT ["/root/pacgrade/.venv/bin/pacgrade"]
