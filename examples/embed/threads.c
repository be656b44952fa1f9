/* One model, learned once, predicts on several threads; each has its own handle on it.
 *
 *     cc threads.c $(pkg-config --cflags --libs hypo) -pthread */
#include <hypo.h>
#include <pthread.h>
#include <stdio.h>

enum { THREADS = 3, REQUESTS = 1000 };

typedef struct {
    HypoModel *model;
    double flower[4];
    double species; /* its position among the labels, from 1 */
    HypoStatus status;
} Server;

static void *serve(void *data)
{
    Server *server = data;
    for (int i = 0; i < REQUESTS && server->status == HYPO_OK; i++)
        server->status = hypo_predict(server->model, server->flower, 1, &server->species);
    return NULL;
}

/* The model outlives the interpreter that learned it. */
static HypoModel *learn(void)
{
    HypoValue *h = NULL;
    HypoModel *model = NULL;
    Hypo *hypo = hypo_open(NULL);
    if (!hypo)
        return NULL;
    if (hypo_eval(hypo, "fit", "erm(Linear, cross_entropy, dataset(\"iris\"), l2 = 0.001)", &h) ||
        hypo_model(hypo, h, &model))
        fputs(hypo_error(hypo), stderr);
    hypo_release(hypo, h);
    hypo_close(hypo);
    return model;
}

int main(void)
{
    Server servers[THREADS] = {{.flower = {5.1, 3.5, 1.4, 0.2}},
                               {.flower = {5.7, 2.8, 4.1, 1.3}},
                               {.flower = {7.2, 3.6, 6.1, 2.5}}};
    pthread_t threads[THREADS];
    HypoModel *model = learn();
    int started = 0;
    while (model && started < THREADS &&
           hypo_model_clone(model, &servers[started].model) == HYPO_OK &&
           pthread_create(&threads[started], NULL, serve, &servers[started]) == 0)
        started++;
    int failed = started < THREADS;
    for (int i = 0; i < started; i++) {
        pthread_join(threads[i], NULL);
        failed |= servers[i].status != HYPO_OK;
        printf("thread %d: species %.0f\n", i + 1, servers[i].species);
    }
    for (int i = 0; i < THREADS; i++)
        hypo_model_free(servers[i].model);
    hypo_model_free(model);
    return failed;
}
