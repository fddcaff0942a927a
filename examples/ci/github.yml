# Fails a pull request that is predicted to slow the program down, and shows which loops did it.
# Save this as .github/workflows/speed.yml, and check_speed.sh as ci/check_speed.sh.
name: Predicted speed
on: pull_request
permissions:
  contents: read
jobs:
  speed:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - name: Install loopcast
        env:
          PACKAGE: ${{ vars.LOOPCAST_DEB }}  # Where you keep the file that `./dev package` made.
        run: |
          apt-get update
          apt-get install -y ca-certificates curl git
          curl --fail --location --output /tmp/loopcast.deb "$PACKAGE"
          apt-get install -y /tmp/loopcast.deb
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2  # The pull request as merged, and the branch that it goes into.
      - name: Compare with the base
        env:
          TOLERANCE: 5%
        run: |
          git config --global --add safe.directory "$PWD"
          ci/check_speed.sh HEAD^ src/main.c src/grid.c --machine xeon-6148 \
            --sweep threads=1,8,40 -- 300 0.5 >>"$GITHUB_STEP_SUMMARY"
