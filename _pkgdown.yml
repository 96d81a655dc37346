template:
  bootstrap: 5

reference:
  - title: Fit
    contents:
      - fogs_fit
      - fogs_control
      - fogs_rules
      - fobs_fit
      - fogs_windows
      - as.data.frame.fogs_windows
      - fogs_stream
  - title: Data
    contents:
      - fogs_data
      - read_edf
      - fogs_epochs
      - eegmat_read
      - fogs_limits
  - title: Look and predict
    contents:
      - print.folti
      - plot.folti
      - coef.folti
      - fitted.folti
      - predict.folti
      - plot.folti_forecast
      - fogs_rolling
      - fogs_nmse
      - forecast.folti
      - FOGS
      - autoplot.folti
  - title: Uncertainty and tests
    contents:
      - summary.folti_fit
      - confint.folti_fit
      - profile.folti_fit
      - logLik.folti_fit
      - tidy.folti_fit
      - starts_with("fogs_test_")
      - fogs_bootstrap
      - fogs_compare
  - title: Models and simulation
    contents:
      - folti
      - folti_random
      - folti_simulate
      - folti_smooth
      - gl_coef
      - fogs_study
  - title: Plants
    contents:
      - fogs_plants
      - fogs_validate
      - folti_bode
      - folti_lqr
  - title: What a system does
    contents:
      - folti_stability
      - folti_impulse
      - folti_response
      - folti_spectrum
      - folti_connectedness
      - folti_directed
      - folti_edges
      - folti_autocovariance
      - folti_gramian
      - folti_sample_size
      - folti_state_space
